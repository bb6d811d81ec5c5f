# Model-labelled relations for the trees of rayem/sample/dev-trees.jsonl, node by node.
relations:
  bridge-closure: organization-heading elaboration-additional elaboration-additional elaboration-additional context-circumstance
    joint-other attribution-positive context-circumstance joint-list adversative-contrast attribution-positive
  seed-vault: organization-heading elaboration-additional elaboration-additional attribution-positive elaboration-attribute mode-means
    elaboration-additional causal-cause causal-cause adversative-concession contingency-condition
  toy-recall: organization-heading elaboration-additional context-background elaboration-additional causal-cause attribution-positive
    joint-sequence context-circumstance elaboration-attribute explanation-motivation joint-sequence adversative-concession
  chess-champion: organization-heading elaboration-additional elaboration-additional mode-means joint-sequence joint-sequence
    causal-result joint-other attribution-positive contingency-condition
  rent-cap: organization-heading elaboration-additional elaboration-additional attribution-positive adversative-concession
    adversative-contrast context-background context-circumstance topic-solutionhood attribution-positive joint-list purpose-goal
  whale-rescue: organization-heading elaboration-additional elaboration-additional adversative-concession context-circumstance
    context-circumstance joint-sequence context-circumstance joint-other attribution-negative causal-cause
  mill-profit: organization-heading elaboration-additional context-background elaboration-additional causal-result
    elaboration-additional adversative-concession causal-cause adversative-contrast attribution-positive context-circumstance
  night-train: organization-heading elaboration-additional context-background elaboration-additional elaboration-additional
    elaboration-additional elaboration-attribute joint-sequence attribution-positive joint-other adversative-concession contingency-condition
  cave-paintings: organization-heading elaboration-additional elaboration-additional elaboration-additional context-circumstance
    joint-list attribution-positive causal-cause joint-other causal-cause adversative-concession
  doctor-shortage: organization-heading evaluation-comment context-background context-background purpose-goal joint-sequence
    elaboration-additional elaboration-attribute contingency-condition explanation-evidence attribution-positive context-circumstance

# Model-written translations that keep the English EDUs, and so the tree. A bar ends an EDU, and each line is a paragraph.
translations:
  bridge-closure:
    de:
      - Risse legen die Brücke von Aldermoor lahm
      - Die Brücke von Aldermoor wurde am Dienstag gesperrt, | nachdem Prüfer Risse in zwei ihrer Pfeiler entdeckt hatten. | Sie trägt täglich 18.000 Fahrzeuge.
      - Ingenieure sagten, | der Schaden sei wohl im März entstanden, | als ein Lastkahn im Nebel die Brücke rammte. | Die Reparatur wird vier Monate dauern.
      - Autofahrern droht ein langer Umweg, | doch eine kostenlose Fähre wird Radfahrer und Fußgänger befördern. | Die Händler am Ostufer fürchten, | dass die Kunden ausbleiben.
    es:
      - Unas grietas cierran el puente de Aldermoor
      - El puente de Aldermoor fue cerrado el martes | después de que los inspectores hallaran grietas en dos de sus pilares. | Por él pasan 18.000 vehículos al día.
      - Los ingenieros dijeron | que el daño empezó probablemente en marzo, | cuando una barcaza chocó contra el puente en la niebla. | Las obras durarán cuatro meses.
      - Los conductores afrontan un largo desvío, | pero un ferri gratuito llevará a ciclistas y peatones. | Los comerciantes de la orilla este temen | que los clientes dejen de venir.
    fr:
      - Des fissures ferment le pont d'Aldermoor
      - Le pont d'Aldermoor a été fermé mardi | après que des inspecteurs ont trouvé des fissures dans deux de ses piles. | Il supporte 18 000 véhicules par jour.
      - Les ingénieurs ont déclaré | que les dégâts avaient sans doute commencé en mars, | quand une péniche a heurté le pont dans le brouillard. | Les travaux dureront quatre mois.
      - Les automobilistes devront faire un long détour, | mais un bac gratuit transportera cyclistes et piétons. | Les commerçants de la rive est craignent | que les clients ne viennent plus.
    ru:
      - Мост в Олдермуре закрыт из-за трещин
      - Мост в Олдермуре закрыли во вторник, | после того как инспекторы нашли трещины в двух его опорах. | По нему проезжает 18 000 машин в день.
      - Инженеры сообщили, | что повреждения, вероятно, появились в марте, | когда баржа в тумане врезалась в мост. | Ремонт займёт четыре месяца.
      - Водителей ждёт долгий объезд, | но бесплатный паром будет перевозить велосипедистов и пешеходов. | Торговцы на восточном берегу опасаются, | что покупатели перестанут приходить.
    zh:
      - 奥尔德穆尔大桥因裂缝封闭
      - 奥尔德穆尔大桥于周二封闭，|此前检查人员在两个桥墩上发现了裂缝。|该桥每天通行一万八千辆汽车。
      - 工程师表示，|损坏很可能始于三月，|当时一艘驳船在大雾中撞上了大桥。|维修将需要四个月。
      - 司机需要绕很远的路，|但免费渡轮将运送骑车人和行人。|东岸的店主担心，|顾客不会再来了。
  toy-recall:
    de:
      - Brindle ruft Holzzüge zurück
      - Brindle Toys ruft 60.000 Holzzüge zurück, | weil sich ihre Räder lösen können. | Kein Kind sei verletzt worden, | teilte die Firma mit.
      - Der Fehler trat auf, | nachdem ein Zulieferer seinen Leim gewechselt hatte. | Brindle erfuhr davon durch einen Kindergarten, | der drei Räder auf dem Boden gefunden hatte.
      - Eltern sollten die Züge wegnehmen | und sie in einem beliebigen Laden zurückgeben. | Sie bekommen ihr Geld zurück, | auch wenn sie keinen Beleg haben.
    es:
      - Brindle retira trenes de madera
      - Brindle Toys retira 60.000 trenes de madera | porque sus ruedas pueden soltarse. | Ningún niño ha resultado herido, | dijo la empresa.
      - El defecto apareció | después de que un proveedor cambiara de pegamento. | Brindle lo supo por una guardería, | que había encontrado tres ruedas en el suelo.
      - Los padres deben quitar los trenes a sus hijos | y devolverlos en cualquier tienda. | Recibirán un reembolso | aunque no tengan el recibo.
    fr:
      - Brindle rappelle des trains en bois
      - Brindle Toys rappelle 60 000 trains en bois | parce que leurs roues peuvent se détacher. | Aucun enfant n'a été blessé, | a indiqué l'entreprise.
      - Le défaut est apparu | après qu'un fournisseur a changé de colle. | Brindle l'a appris d'une crèche, | qui avait trouvé trois roues par terre.
      - Les parents doivent retirer les trains | et les rapporter dans n'importe quel magasin. | Ils seront remboursés | même s'ils n'ont pas de ticket.
    ru:
      - Компания «Бриндл» отзывает деревянные поезда
      - Компания «Бриндл» отзывает 60 000 деревянных поездов, | потому что у них могут отвалиться колёса. | Никто из детей не пострадал, | заявила компания.
      - Дефект появился, | после того как поставщик сменил клей. | Компания узнала о нём от детского сада, | который нашёл на полу три колеса.
      - Родителям следует забрать поезда у детей | и вернуть их в любой магазин. | Им вернут деньги, | даже если у них нет чека.
    zh:
      - 布林德尔公司召回木制火车
      - 布林德尔玩具公司正在召回六万辆木制火车，|因为车轮可能脱落。|没有儿童受伤，|该公司说。
      - 这一缺陷是新近出现的，|此前一家供应商更换了胶水。|公司是从一家幼儿园得知此事的，|该园在地板上发现了三个车轮。
      - 家长应当收走这些火车，|并把它们退回任何一家商店。|他们将获得退款，|即使没有收据。
  cave-paintings:
    de:
      - Höhlenforscher finden uralte Malereien
      - Drei Höhlenforscher haben tief im Berg Issel Bilder von Pferden gefunden. | Sie betraten die Kammer, | nachdem ein Felssturz einen Spalt in ihrer Wand geöffnet hatte.
      - Tests zeigen, | dass die Holzkohle 17.000 Jahre alt ist. | Die Farben haben sich gehalten, | weil die Kammer verschlossen war.
      - Die Höhle bleibt geschlossen, | da der Atem der Besucher die Wände beschädigen würde. | Die Provinz plant einen Nachbau, | aber sie hat das Geld noch nicht gefunden.
    es:
      - Unos espeleólogos hallan pinturas antiguas
      - Tres espeleólogos han encontrado pinturas de caballos en el interior del monte Issel. | Entraron en la cámara | después de que un derrumbe abriera un hueco en su pared.
      - Los análisis muestran | que el carbón tiene 17.000 años. | Los colores se han conservado | porque la cámara estaba sellada.
      - La cueva seguirá cerrada, | ya que el aliento de los visitantes dañaría las paredes. | La provincia planea construir una réplica, | pero aún no ha encontrado el dinero.
    fr:
      - Des spéléologues découvrent des peintures anciennes
      - Trois spéléologues ont découvert des peintures de chevaux au fond du mont Issel. | Ils sont entrés dans la salle | après qu'un éboulement a ouvert une brèche dans sa paroi.
      - Les analyses montrent | que le charbon a 17 000 ans. | Les couleurs ont tenu | parce que la salle était scellée.
      - La grotte restera fermée, | car le souffle des visiteurs abîmerait les parois. | La province prévoit de construire une réplique, | mais elle n'a pas encore trouvé l'argent.
    ru:
      - Спелеологи нашли древние рисунки
      - Трое спелеологов нашли изображения лошадей в глубине горы Иссель. | Они вошли в зал, | после того как обвал открыл щель в его стене.
      - Анализы показывают, | что углю 17 000 лет. | Краски сохранились, | потому что зал был замурован.
      - Пещера останется закрытой, | так как дыхание посетителей повредило бы стены. | Провинция планирует построить копию, | но пока не нашла денег.
    zh:
      - 探洞者发现古代壁画
      - 三名探洞者在伊塞尔山深处发现了马的壁画。|他们进入了洞室，|此前一次塌方在洞壁上打开了缺口。
      - 检测显示，|这些木炭已有一万七千年的历史。|颜色得以保存，|是因为洞室一直处于封闭状态。
      - 洞穴将继续关闭，|因为游客的呼吸会损坏洞壁。|该省计划建造一个复制品，|但是还没有筹到资金。
